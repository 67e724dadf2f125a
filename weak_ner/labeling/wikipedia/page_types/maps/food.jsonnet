// The food domain of Cao et al. 2019, section 6.1, for English Wikipedia. The paper gives the five types, not its map.
// "Checked" means found in a third party's undated list of that wiki's categories, not in a current dump.
// `weak-ner wiki` warns of any name here that a dump lacks.
{
  Drinks: {
    categories: [
      'Drinks',  // unchecked
      'Beverages',  // checked; perhaps the older name of the same category
    ],
  },
  Meat: { categories: ['Meat'] },  // checked
  Vegetables: { categories: ['Vegetables'] },  // checked
  Condiments: { categories: ['Condiments'] },  // checked
  Breads: { categories: ['Breads'] },  // checked

  // The people, firms and lists that those categories also hold. Unchecked.
  O: {
    patterns: [
      '(?i)\\b(companies|brands|industry|people|producers|organizations|restaurants|festivals|museums|regions)\\b',
      '(?i)\\b(establishments|equipment|containers|culture|law|diseases|breweries|wineries|distilleries|bakeries)\\b',
      '^(Lists of|History of|Works about|Books about|Films about|Songs about) ',
    ],
  },
}
