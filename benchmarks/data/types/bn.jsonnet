// The first articles of Bengali Wikipedia. Model-labelled from the listings of `weak-ner types`.
{
  PER: {
    templates: [
      'তথ্যছক ব্যক্তি', 'তথ্যছক লেখক', 'তথ্যছক দার্শনিক', 'তথ্যছক পদস্থ কর্মকর্তা', 'তথ্যছক ক্রিকেটার', 'তথ্যছক বিজ্ঞানী',
      'Infobox philosopher', 'Infobox scientist', 'Infobox Scientist', 'Infobox economist',
    ],
    patterns: ['-এ জন্ম$'],
  },
  LOC: {
    categories: ['জাতিসংঘের সদস্য রাষ্ট্র', 'মহাদেশ'],
    templates: ['Infobox Country', 'Infobox country', 'Infobox settlement', 'Infobox body of water', 'তথ্যছক রাষ্ট্র'],
  },
  ORG: { templates: ['তথ্যছক বিশ্ববিদ্যালয়', 'Infobox company'] },
}
