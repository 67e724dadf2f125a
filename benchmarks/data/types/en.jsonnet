// The first articles of English Wikipedia, which come without their categories' pages.
// Model-labelled from the listings of `weak-ner types --containing box`.
local infoboxes(kinds) = { templates: ['Infobox ' + kind for kind in kinds] };
{
  PER: infoboxes(['person', 'writer', 'philosopher', 'scientist', 'officeholder', 'military person', 'tennis biography']),
  LOC: infoboxes(['country', 'continent', 'U.S. state', 'province or territory of Canada']),
  ORG: infoboxes(['organization', 'national military', 'Sports conference']),
  O: infoboxes(['book', 'film', 'song', 'award', 'spaceflight', 'document', 'military conflict', 'language family']),
}
