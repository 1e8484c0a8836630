export type TransactionStatement =
  { readonly kind: 'begin' } | { readonly kind: 'commit' } | { readonly kind: 'rollback' };
