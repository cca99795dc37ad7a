/**
 * Orders nodes so that each comes after its parents, and otherwise as they are given.
 * `cycle` lists nodes that each need the next, the last needing the first.
 */
export function parentsFirst<Node>(
  nodes: Node[],
  parentsOf: (node: Node) => Node[],
): { order: Node[] } | { cycle: Node[] } {
  const placed = new Set<Node>();
  for (const start of nodes) {
    // Not recursive, as a chain may be thousands of steps long.
    const trail = placed.has(start) ? [] : [{ node: start, parents: parentsOf(start).values() }];
    const onTrail = new Set([start]);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const { done, value: parent } = top.parents.next();
      if (done) {
        placed.add(top.node);
        onTrail.delete(top.node);
        trail.pop();
      } else if (onTrail.has(parent)) {
        const path = trail.map(({ node }) => node);
        return { cycle: path.slice(path.indexOf(parent)) };
      } else if (!placed.has(parent)) {
        onTrail.add(parent);
        trail.push({ node: parent, parents: parentsOf(parent).values() });
      }
    }
  }
  return { order: [...placed] };
}
