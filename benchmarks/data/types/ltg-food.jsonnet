// Latgalian Wikipedia's cuisine. Model-labelled.
{ FOOD: { categories: ['Latgaļu vyrtuve'] } }
