export const turnOperations = {};
