// The shapes that the Go side sends. The scripts are joined into one, so they share a scope.

interface EvidenceRecord {
  id: string;
  kind: string;
  time?: string;
  host: string;
  recovered?: boolean;
  source: { path: string; sha256: string; offset: number; length: number; layers?: string[]; inputs?: string[] };
}

interface Citation {
  finding: string;
  role: string;
  statement: string;
  verdict?: string;
  checks?: { validator: string; result: string; reason?: string }[];
  fields?: string[];
}

interface ByteMark { field: string; offset: number; length: number }

interface Exhibit {
  record: EvidenceRecord;
  /** Names and texts. They are not read from the record, where JSON.parse would round long numbers. */
  fields: [string, string][];
  events?: [string, string][][];
  label: string;
  description: string;
  /** What the codes among the fields mean. */
  decoded?: Record<string, string>;
  caveat?: string;
  note?: string;
  windows?: { offset: number; data: string }[];
  marks?: ByteMark[];
  citations?: Citation[];
  ledger: number[];
}

interface LedgerEntry { seq: number; time: string; type: string; hash: string }

interface ProcessNode {
  host: string;
  image: string;
  command_line?: string;
  user?: string;
  pid?: string;
  started?: string;
  record: string;
  findings?: string[];
  children?: ProcessNode[];
  own?: boolean;
  omitted?: number;
}

interface GraphNode { id: string; type: string; key: string; label: string; attributes?: Record<string, string> }

interface GraphPart { nodes: GraphNode[]; edges: { from: string; type: string; to: string }[] }

interface Activity { from: string; step_seconds: number; counts: number[] }

interface ExplorerData {
  exhibits: Record<string, Exhibit>;
  ledger: Record<number, LedgerEntry>;
  activity?: Activity;
  processes?: ProcessNode[];
  graphs?: Record<string, GraphPart>;
}

/** A finding, as its row in the page describes it. */
interface FindingRow {
  id: string;
  row: HTMLElement;
  time: number;
  /** The title of its rule, never a submitter's. */
  reading: string;
  severity: string;
  /** It is in force, and a rule or an examiner stands behind it. */
  weighed: boolean;
  tactic: string;
}

interface Route { view: string; params: URLSearchParams }

interface WaitingCall { id: string; command: string; reasons: string[]; asked: string; expires: string }

interface DecidedCall extends WaitingCall {
  decision?: { approved: boolean; reason?: string; time: string; examiner: { name: string } };
  unanswered?: string;
}

interface RecordRow {
  id: string;
  time?: string;
  description: string;
  /** The values of each column. */
  cells: string[][];
  remark?: string;
  count: number;
  last?: string;
  /** A filter for the records that a folded row stands for. */
  repeats?: string;
}

interface RecordPage { total: number; unfolded: number; offset: number; cursor: number; rows: RecordRow[]; notes?: string[] }

interface Histogram extends Activity { earlier: number; later: number; undated: number }

interface Facet { values: { value: string; count: number }[]; distinct: number; problem?: string }

interface FieldTests { field: string; include: string; exclude: string; everywhere: string }

interface RecordContext { pivots: { name: string; where: string; from?: string; to?: string }[]; session?: string; processes?: ProcessNode[] }

interface MarkCover { summary: string; findings: { finding: string; title: string; fate: string; matches: { text: string }[] }[] }
