export const sandboxOperations = {};
