import pytest
from making import write_table

import orature


def scored(tmp_path, said, heard):
    def table(name, tagged):
        text = " ".join(item.partition("/")[0] for item in tagged.split())
        row = "a.wav", text, tagged if "/" in tagged else ""
        return write_table(tmp_path / name, row, header="path\ttext\tword_languages")

    return orature.score(table("said.tsv", said), table("heard.tsv", heard)).languages


def test_errors_by_language_at_switches_and_tags(tmp_path):
    found = scored(
        tmp_path, "a/K b/K c/K Juez/S d/K e/K radiopi/M", "x/qu b/qu c/es juez/es d/qu e/qu"
    )
    assert found.error_rates == {"K": 20, "S": 0, "M": 100}
    assert found.switch_points == 20 and found.tag_f1 == pytest.approx(0.5)


def test_scripts_stand_in_for_tags(tmp_path):
    found = scored(tmp_path, "我用phone", "我 有 phone")
    assert found.error_rates == {"Han": 50, "Latin": 0} and found.tag_f1 is None
    assert scored(tmp_path, "ilεngέ ώbva", "ilεngέ") is None
    assert scored(tmp_path, "食べる パン", "食べる") is None


def test_one_spelling_may_be_in_both_languages(tmp_path):
    found = scored(tmp_path, "no/es sé/es no/en", "sé no")
    assert found.error_rates == {"es": 50, "en": 0}
