export { HIDDEN, textToShow } from './account-secrets.ts';
export type * from './ast.ts';
export { OWN_VERSION } from './lexer.ts';
export { allOf, hasSubquery, partsOf, queryOf, selectOf } from './nodes.ts';
export { INSERTED_ROW } from './operand.ts';
export { splitAtPlaceholders } from './prepared.ts';
export { parse } from './statement.ts';
export { MAX_NESTING, MAX_TABLES, nestingTooDeep, RESERVED, tooManyTables } from './tokens.ts';
export { parseExpressionText } from './written-expression.ts';
