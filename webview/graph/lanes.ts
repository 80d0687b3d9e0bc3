/** A node of a forest. Nodes are given oldest first, so a parent always comes before its children. */
export interface LaneNode {
  /** The index of its parent. */
  parent: number | undefined;
  /** Nodes of one line that follow each other stay in one lane. */
  line: string;
  /** It may take over its parent's lane where its parent's line ends, as a new thread does and a fork does not. */
  succeeds: boolean;
}

/** What to draw in one node's row. Newer rows are above. Each stroke has the line of the node that it leads up to. */
export interface LaneRow {
  lane: number;
  /** A stroke goes down from the node, towards its parent. */
  hasParent: boolean;
  /** Strokes that leave the node upwards, in its own lane or bending into another. */
  leaving: Stroke[];
  /** Strokes that pass the row by. */
  passing: Stroke[];
}

export interface Stroke {
  lane: number;
  line: string;
}

export interface Lanes {
  count: number;
  row: (index: number) => LaneRow;
}

/** The stroke from a node down to its parent. */
interface Edge {
  from: number;
  to: number;
  line: string;
}

/**
 * Gives each strand of nodes one lane for its whole length, the oldest on the left, and reuses a lane once
 * it is free. A row is worked out only when asked for, so the cost does not grow with rows times lanes.
 */
export function layOut(nodes: readonly LaneNode[]): Lanes {
  const laneOf: number[] = [];
  /** For each lane, its edges from the bottom up, and the last row that it is taken for. */
  const lanes: { edges: Edge[]; until: number }[] = [];

  for (const { start, members } of strandsOf(nodes).sort((a, b) => a.start - b.start)) {
    const free = lanes.find(({ until }) => until < start) ?? { edges: [], until: 0 };
    if (!lanes.includes(free)) lanes.push(free);
    const lane = lanes.indexOf(free);
    for (const { index, node } of members) {
      laneOf[index] = lane;
      free.until = index;
      if (node.parent !== undefined) free.edges.push({ from: node.parent, to: index, line: node.line });
    }
  }

  function row(index: number): LaneRow {
    const drawn: LaneRow = {
      lane: laneOf[index] ?? 0,
      hasParent: nodes[index]?.parent !== undefined,
      leaving: [],
      passing: [],
    };
    lanes.forEach(({ edges }, lane) => {
      const edge = firstAbove(edges, index);
      if (edge && edge.from <= index)
        drawn[edge.from === index ? "leaving" : "passing"].push({ lane, line: edge.line });
    });
    return drawn;
  }

  return { count: lanes.length, row };
}

interface Strand {
  /** The row of the node that it leaves from, or of its own first node when that has no parent. */
  start: number;
  members: { index: number; node: LaneNode }[];
}

function strandsOf(nodes: readonly LaneNode[]): Strand[] {
  const heirs = heirsOf(nodes);
  const strands: Strand[] = [];
  const strandOf: Strand[] = [];
  nodes.forEach((node, index) => {
    const { parent } = node;
    const continued = parent !== undefined && heirs.get(parent) === index ? strandOf[parent] : undefined;
    const strand = continued ?? { start: parent ?? index, members: [] };
    if (!continued) strands.push(strand);
    strand.members.push({ index, node });
    strandOf[index] = strand;
  });
  return strands;
}

/** For each node, the child that goes on in its lane: the first of its own line, or else the first that succeeds it. */
function heirsOf(nodes: readonly LaneNode[]): Map<number, number> {
  const own = new Map<number, number>();
  const succeeding = new Map<number, number>();
  nodes.forEach(({ parent, line, succeeds }, index) => {
    if (parent === undefined) return;
    const heirs = nodes[parent]?.line === line ? own : succeeds ? succeeding : undefined;
    if (!heirs?.has(parent)) heirs?.set(parent, index);
  });
  return new Map([...succeeding, ...own]);
}

/** The lowest edge that ends above a row. */
function firstAbove(edges: Edge[], row: number): Edge | undefined {
  let [low, high] = [0, edges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((edges[middle]?.to ?? 0) > row) high = middle;
    else low = middle + 1;
  }
  return edges[low];
}
