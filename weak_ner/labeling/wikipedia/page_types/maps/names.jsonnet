// People, places and organisations in any language. The roots are Wikidata items, found through page_props.
{
  PER: { categories: ['Q4047087'] },  // Category:People
  LOC: { categories: ['Q1457673'] },  // Category:Geography
  ORG: { categories: ['Q5613113'] },  // Category:Organizations
}
