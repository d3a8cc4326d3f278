// What the server sends. Each view is written by the Rust module of its kind.

export interface State {
  revision: number;
  canUndo: boolean;
  canRedo: boolean;
  folder: string;
  notes: string[];
  /** Why the change was not made. */
  error?: string | null;
  view: View;
}

export type View = RecordsView | TextView | LabelsView;

interface Shared {
  warnings: string[];
  command: string;
}

export interface Field {
  name: string;
  description: string;
  pattern: string;
  isEdited: boolean;
  /** The percentage of rows or lines with a value. */
  filled: number;
  /** Only a field of records has these two. */
  select?: string;
  isList?: boolean;
}

export interface Cell {
  items: string[];
  elements: number[];
  isMarked: boolean;
  /** What was marked, if the wrapper gives something else. */
  wanted: string[] | null;
}

export interface Row {
  page: number;
  element: number | null;
  /** Its index among the marked rows. */
  marked: number | null;
  isRefused: boolean;
  cells: Cell[];
}

export interface RecordsView extends Shared {
  kind: "records";
  pages: string[];
  pageCount: number;
  frame: [key: string, selector: string][];
  fields: Field[];
  rows: Row[];
  refused: { marked: number; page: number; values: string[] }[];
  questions: { page: number; row: number | null; field: number; isSlight?: boolean }[];
}

export interface Inspection {
  choices: { part: string; value: string; element?: number }[];
  row: number | null;
  /** For each field, and then for a new one. */
  beginsRow: boolean[];
}

/** Its offsets count UTF-16 units. */
export interface Span {
  start: number;
  end: number;
  field: number;
  state: "found" | "marked" | "missed" | "unwanted";
}

export interface TextView extends Shared {
  kind: "text";
  lines: { text: string; spans: Span[]; isMarked: boolean }[];
  fields: Field[];
  questions: { line: number; field: number }[];
}

export interface LabelsView extends Shared {
  kind: "labels";
  pages: { name: string; title: string; label: string | null; guess: { label: string; probability: number } | null }[];
  pageCount: number;
  labels: string[];
  /** The pages with no label, the most uncertain first. */
  queue: number[];
}

export type Action = { type: string } & Record<string, string | number | boolean | null | undefined>;

/** What the screens are given. */
export interface App {
  source: HTMLElement;
  result: HTMLElement;
  /** Makes a change, shows any error, and says whether it was made. */
  change(action: Action): Promise<boolean>;
  /** The same, but throws the error for a dialog to show. */
  tryChange(action: Action): Promise<void>;
  inspect(place: { page: number; element: number; after?: number }): Promise<Inspection>;
  fail(error: unknown): void;
  onKey(event: KeyboardEvent): void;
}

export interface Screen<V> {
  show(view: V): void;
  /** What each key does outside a text box. */
  keys: Record<string, () => unknown>;
  help: [keys: string, meaning: string][];
}
