import pytest

from weak_ner.labeling.wikipedia.dump.site import ARTICLE, CANONICAL_NAMESPACES, CATEGORY, Site

SITE = Site("xx", namespaces={**CANONICAL_NAMESPACES, "ẹ̀ka": CATEGORY})


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (" new__York\u00a0 City ", (ARTICLE, "New York City")),
        ("caf%C3%A9 &amp; bar\u200e", (ARTICLE, "Café & bar")),
        ("cafe\u0301 x²", (ARTICLE, "Café x²")),
        ("a\u200cb\u200d", (ARTICLE, "A\u200cb\u200d")),
        (":cateGORY _: towns", (CATEGORY, "Towns")),
        ("Ẹ̀ka:towns", (CATEGORY, "Towns")),
        ("Far Trip: the return", (ARTICLE, "Far Trip: the return")),
        ("ßeta", (ARTICLE, "ßeta")),
        ("თბილისი", (ARTICLE, "თბილისი")),
    ],
)
def test_titles_take_mediawikis_form(written, expected):
    assert SITE.resolve(written) == expected


def test_the_wikis_own_case_rule_holds():
    assert Site(first_letter=False).resolve("apple")[1] == "apple"
    assert Site("tr").resolve("izmir")[1] == "İzmir"
