export const storageOperations = {};
