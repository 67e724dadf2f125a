// Latgalian Wikipedia. Model-labelled from the listings of `weak-ner types`.
{
  PER: { categories: ['Zeimeigi ļauds', 'Politiki', 'Livonejis ordyna magistri', 'Ailinīki'], patterns: [' ļauds$'] },
  LOC: {
    categories: ['Vītys', 'Pasauļa vaļsteibys', 'Mīsti', 'Koņtinenti', 'Latvejis administrativais dalejums'],
    patterns: [' (mīsti|solys|azari|upis|kaupri|pogosts|geografeja)$'],
    templates: ['Infoskreine Latvejis nūvods', 'Infoskreine Latvejis mīsts', 'Europys vaļsteibys'],
  },
  ORG: {
    categories: ['Latgolys partejis'],
    pages: ['Daugpiļs Universitets', 'Rēznis augstškola', 'Europys Savīneiba', 'Krīvejis Nacionaluo biblioteka'],
  },
  O: { patterns: ['[Vv]olūd(a|ys)$', ' (simboli|kultura|vyrtuve)$', '^(Saroksti|Himni|Religeja)'] },
}
