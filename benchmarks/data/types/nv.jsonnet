// Navajo Wikipedia. Model-labelled from the listings of `weak-ner types`.
{
  PER: { categories: ['Hastóí'] },
  LOC: {
    categories: ['Dził', 'Beʼekʼid', 'Tsékooh', 'Tónteel', 'Tó Kéyah Bináhaazyínígíí'],
    patterns: ['kin (naaznilígíí|naazniilígíí|dah )'],
    templates: ['Kéyah'],
  },
  O: { categories: ['Saad'], templates: ['Naaldeehii', 'Chʼil'] },
}
