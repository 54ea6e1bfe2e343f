import csv

import pytest
from attackbase.schemas.search_settings import SearchSettings
from attackbase.sources.venues import Venue, listed_venues, resolve_venue

DEFAULTS = SearchSettings()
SPELLINGS = {
    "31st USENIX Security Symposium (USENIX Security 22)": "USENIX Security",
    "Proceedings of the Thirty-First AAAI Conference on Artificial Intelligence": "AAAI",
    "2017 {IEEE} Symposium on Security and Privacy ({SP})": "IEEE S&P",
    "IEEE S&amp;P": "IEEE S&P",
    "CCS '19: Proceedings of the 2019 ACM SIGSAC Conference on Computer and Communications Security": "ACM CCS",
    "Proceedings of the 2021 ACM Asia Conference on Computer and Communications Security": "AsiaCCS",
    "Computer Vision – ECCV 2020": "ECCV",
    "8th International Conference on Learning Representations, {ICLR} 2020, Addis Ababa, Ethiopia": "ICLR",
    "Proceedings of the 35th International Conference on Machine Learning, PMLR 80:274-283, 2018": "ICML",
    "Advances in Neural Information Processing Systems 33": "NeurIPS",
    "ECML/PKDD (3)": "ECML PKDD",
    "cvpr2021": "CVPR",
    "Comput. Secur.": "Computers & Security",
    "Computers and Security": "Computers & Security",
    "Proc. Priv. Enhancing Technol.": "Privacy Enhancing Technologies",
    "Proceedings of the ACM Web Conference 2023": "WWW",
}
LOOK_ALIKES = [
    "2016 IEEE European Symposium on Security and Privacy (EuroS&P)",
    "EuroS&P",
    "IEEE Security & Privacy",
    "ICMLA",
    "International Conference on Machine Learning and Applications",
    "International Conference on Machine Learning, Optimization, and Data Science",
    "International Journal of Computer Vision",
    "IEEE Internet of Things Journal",
    "CVPR Workshops",
    "CVPRW",
    "AISec@CCS",
    "WWW (Companion Volume)",
    "Selected Areas in Cryptography (SAC)",
    "USENIX Annual Technical Conference",
    "Submitted to ICLR 2024",
    "arXiv",
    "2020",
    "",
]


@pytest.mark.parametrize(("text", "name"), SPELLINGS.items())
def test_spellings_resolve(text, name):
    assert resolve_venue(text, DEFAULTS) == name


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_workshops_and_look_alikes_do_not(text):
    assert resolve_venue(text, DEFAULTS) is None


def test_no_two_venues_share_a_spelling():
    for venue in listed_venues(DEFAULTS):
        assert {resolve_venue(text, DEFAULTS) for text in (venue.name, *venue.aliases)} == {venue.name}


def test_own_venues_replace_or_extend():
    satml = {"name": "SaTML", "aliases": ["Secure and Trustworthy Machine Learning"], "dblp_stream": "conf/satml"}
    replaced = SearchSettings(venues=["nips", satml])
    assert [venue.dblp_stream for venue in listed_venues(replaced)] == ["conf/nips", "conf/satml"]
    texts = ("Neural Information Processing Systems", "IEEE SaTML 2024", "CVPR")
    assert [resolve_venue(text, replaced) for text in texts] == ["NeurIPS", "SaTML", None]
    assert listed_venues(SearchSettings(extra_venues=["ACL"])) == (*listed_venues(DEFAULTS), Venue("ACL"))


def test_every_venue_of_frames_appendix_is_listed(shared):
    text = next((shared / "seeds").glob("000_*.txt")).read_text(encoding="utf-8")
    rows = text.split("\nAppendix H ")[1].split("\nAppendix I ")[0].splitlines()
    names = {name for row in rows if "\t" in row and "," in row for name in row.split("\t")[1].split(", ")}
    assert {resolve_venue(name, DEFAULTS) for name in names} == {venue.name for venue in listed_venues(DEFAULTS)}


def test_spellings_that_people_typed_resolve(shared):
    with (shared / "lists" / "threat_models.csv").open(encoding="utf-8", newline="") as file:
        resolved = {row["venue"]: resolve_venue(row["venue"], DEFAULTS) for row in csv.DictReader(file)}
    assert sum(map(bool, resolved.values())) == 35
    assert not any(name for text, name in resolved.items() if "Workshop" in text or "Euro" in text)
