export const knowledgeOperations = {};
