/** MySQL's error number and SQLSTATE for each kind of failure. */
const ERRORS = {
  databaseExists: [1007, 'HY000'],
  cannotDropDatabase: [1008, 'HY000'],
  fileNotFound: [1017, 'HY000'],
  diskFull: [1021, 'HY000'],
  fileRead: [1024, 'HY000'],
  fileWrite: [1026, 'HY000'],
  damagedFile: [1033, 'HY000'],
  outOfMemory: [1037, 'HY001'],
  /** The statement would have fitted if others had not held memory. */
  crowdedOut: [1037, 'HY001'],
  tooManyConnections: [1040, '08004'],
  badHandshake: [1043, '08S01'],
  accessDenied: [1045, '28000'],
  noDatabaseSelected: [1046, '3D000'],
  unknownCommand: [1047, '08S01'],
  nullNotAllowed: [1048, '23000'],
  unknownDatabase: [1049, '42000'],
  tableExists: [1050, '42S01'],
  cannotDropTable: [1051, '42S02'],
  ambiguousColumn: [1052, '23000'],
  shuttingDown: [1053, '08S01'],
  unknownColumn: [1054, '42S22'],
  notInGroupBy: [1055, '42000'],
  cannotGroupOn: [1056, '42000'],
  nameTooLong: [1059, '42000'],
  duplicateColumn: [1060, '42S21'],
  duplicateKeyName: [1061, '42000'],
  duplicateEntry: [1062, '23000'],
  wrongFieldSpecifier: [1063, '42000'],
  syntax: [1064, '42000'],
  emptyQuery: [1065, '42000'],
  duplicateAlias: [1066, '42000'],
  invalidDefault: [1067, '42000'],
  multiplePrimaryKeys: [1068, '42000'],
  tooManyKeys: [1069, '42000'],
  tooManyKeyParts: [1070, '42000'],
  unknownKeyColumn: [1072, '42000'],
  columnTooLong: [1074, '42000'],
  wrongAutoKey: [1075, '42000'],
  fileExists: [1086, 'HY000'],
  badPrefixKey: [1089, 'HY000'],
  cannotDropAllColumns: [1090, '42000'],
  cannotDropKey: [1091, '42000'],
  unknownConnection: [1094, 'HY000'],
  notOwner: [1095, 'HY000'],
  noTablesUsed: [1096, 'HY000'],
  tableLockedForRead: [1099, 'HY000'],
  tableNotLocked: [1100, 'HY000'],
  badDatabaseName: [1102, '42000'],
  badTableName: [1103, '42000'],
  internal: [1105, 'HY000'],
  unknownDeleteTable: [1109, '42S02'],
  columnSpecifiedTwice: [1110, '42000'],
  misplacedAggregate: [1111, 'HY000'],
  tableWithoutColumns: [1113, '42000'],
  unknownCharacterSet: [1115, '42000'],
  tooManyTables: [1116, 'HY000'],
  tooManyColumns: [1117, '42000'],
  valueCountMismatch: [1136, '21S01'],
  invalidUseOfNull: [1138, '22004'],
  badRegexp: [1139, '42000'],
  mixedAggregate: [1140, '42000'],
  unknownTable: [1146, '42S02'],
  packetTooLarge: [1153, '08S01'],
  network: [1158, '08S01'],
  readTimeout: [1159, '08S01'],
  badColumnName: [1166, '42000'],
  nullablePrimaryKey: [1171, '42000'],
  tooManyRows: [1172, '42000'],
  unknownKey: [1176, '42000'],
  unknownVariable: [1193, 'HY000'],
  badArguments: [1210, 'HY000'],
  writeConflict: [1213, '40001'],
  wrongUsage: [1221, 'HY000'],
  columnCountMismatch: [1222, '21000'],
  badVariableValue: [1231, '42000'],
  notSupported: [1235, '42000'],
  notEnforced: [1235, '42000'],
  readOnlyVariable: [1238, 'HY000'],
  badForeignKey: [1239, '42000'],
  operandColumns: [1241, '21000'],
  subqueryRows: [1242, '21000'],
  unknownStatement: [1243, 'HY000'],
  collationMismatch: [1253, '42000'],
  aggregateTooLong: [1260, 'HY000'],
  tooFewFields: [1261, '01000'],
  tooManyFields: [1262, '01000'],
  columnOutOfRange: [1264, '22003'],
  dataTruncated: [1265, '01000'],
  mixedCollations: [1267, 'HY000'],
  unknownCollation: [1273, 'HY000'],
  badIndexName: [1280, '42000'],
  notUpdatable: [1288, 'HY000'],
  forbiddenPath: [1290, 'HY000'],
  duplicateEnumValue: [1291, 'HY000'],
  badTemporalValue: [1292, '22007'],
  invalidOnUpdate: [1294, 'HY000'],
  unpreparable: [1295, 'HY000'],
  unknownTimeZone: [1298, 'HY000'],
  invalidCharacters: [1300, 'HY000'],
  stringTooLarge: [1301, 'HY000'],
  unknownFunction: [1305, '42000'],
  unknownSavepoint: [1305, '42000'],
  interrupted: [1317, '70100'],
  noData: [1329, '02000'],
  wrongObject: [1347, 'HY000'],
  viewHasVariable: [1351, 'HY000'],
  viewHasTemporaryTable: [1352, 'HY000'],
  columnListMismatch: [1353, 'HY000'],
  invalidView: [1356, 'HY000'],
  noDefault: [1364, 'HY000'],
  divisionByZero: [1365, '22012'],
  badColumnValue: [1366, 'HY000'],
  ambiguousValue: [1366, 'HY000'],
  dataTooLong: [1406, '22001'],
  badFunctionValue: [1411, 'HY000'],
  tableChanged: [1412, 'HY000'],
  beyondRetention: [1412, 'HY000'],
  scaleTooBig: [1425, '42000'],
  precisionTooBig: [1426, '42000'],
  scaleAbovePrecision: [1427, '42000'],
  viewRecursion: [1462, 'HY000'],
  autoIncrementExhausted: [1467, 'HY000'],
  notInsertable: [1471, 'HY000'],
  nestingTooDeep: [1473, 'HY000'],
  transactionInProgress: [1568, '25001'],
  argumentCount: [1582, '42000'],
  valueOutOfRange: [1690, '22003'],
  readOnlyTransaction: [1792, '25006'],
  badYearWidth: [1818, 'HY000'],
  duplicateForeignKey: [1826, 'HY000'],
  columnInForeignKey: [1828, 'HY000'],
  queryTimeout: [3024, 'HY000'],
  aggregateInSetOrder: [3028, 'HY000'],
  orderNotInDistinct: [3065, 'HY000'],
  badJsonText: [3140, '22032'],
  badJsonArgument: [3141, '22032'],
  badJsonPath: [3143, '42000'],
  badJsonCharacterSet: [3144, '22032'],
  badJsonType: [3146, '22032'],
  jsonPathWildcard: [3149, '42000'],
  jsonKeyNotAllowed: [3152, '42000'],
  jsonPathIsRoot: [3153, '42000'],
  jsonOneOrAll: [3154, '42000'],
  jsonTooDeep: [3157, '22032'],
  jsonNullKey: [3158, '22032'],
  tlsRequired: [3159, 'HY000'],
  jsonPathNotArrayCell: [3165, '42000'],
  enumMemberTooLong: [3505, 'HY000'],
  recursionNeedsUnion: [3573, 'HY000'],
  recursionNeedsAnchor: [3574, 'HY000'],
  recursionWithAggregate: [3575, 'HY000'],
  recursionInOuterJoin: [3576, 'HY000'],
  recursionMisplaced: [3577, 'HY000'],
  unknownWindow: [3579, 'HY000'],
  windowCycle: [3580, 'HY000'],
  windowRepartitioned: [3581, 'HY000'],
  windowFrameInherited: [3582, 'HY000'],
  windowReordered: [3583, 'HY000'],
  badFrameStart: [3584, 'HY000'],
  badFrameEnd: [3585, 'HY000'],
  badFrame: [3586, 'HY000'],
  badRangeFrame: [3587, 'HY000'],
  duplicateWindow: [3591, 'HY000'],
  misplacedWindow: [3593, 'HY000'],
  badGroupingArgument: [3602, 'HY000'],
  recursionTooDeep: [3636, 'HY000'],
  badDefaultExpression: [3769, 'HY000'],
  badCheck: [3814, 'HY000'],
  checkReadsAutoIncrement: [3818, 'HY000'],
  checkViolated: [3819, 'HY000'],
  unknownCheck: [3821, 'HY000'],
  duplicateCheck: [3822, 'HY000'],
  localInfileDisabled: [3948, '42000'],
  columnInCheck: [3959, 'HY000'],
  idleTimeout: [4031, 'HY000'],
} as const satisfies Record<string, readonly [number, string]>;

export type ErrorKind = keyof typeof ERRORS;

export const codeOf = (kind: ErrorKind): number => ERRORS[kind][0];

/** An error as plain data, which crosses threads and the network. */
export interface ErrorReport {
  readonly kind: ErrorKind;
  readonly message: string;
}

/** A failure that the client is told about, with MySQL's code for it. */
export class QuernError extends Error {
  readonly kind: ErrorKind;
  readonly code: number;
  readonly sqlState: string;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
    [this.code, this.sqlState] = ERRORS[kind];
  }

  /** Anything that is not already a QuernError is a bug, and is reported as internal. */
  static from(error: unknown): QuernError {
    if (error instanceof QuernError) return error;
    const message = error instanceof Error ? error.message : String(error);
    return new QuernError('internal', `Internal error: ${message}`, { cause: error });
  }

  static fromReport({ kind, message }: ErrorReport): QuernError {
    return new QuernError(kind, message);
  }

  toReport(): ErrorReport {
    return { kind: this.kind, message: this.message };
  }
}

export const notSupported = (feature: string): QuernError =>
  new QuernError('notSupported', `Quern does not support ${feature}`);
