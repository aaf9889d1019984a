import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineralid import Answer, Identifier, UserError
from mineralid.config import TEMPLATE
from mineralid.identify.hardness import Hardness
from mineralid.identify.mohs import ranges_of, read_table

CLEAN = {"smoky quartz": Hardness(7, 7), "monazite-(ce)": Hardness(5, 5.5)}
ranges = st.lists(st.floats(1, 10), min_size=2, max_size=2).map(lambda ends: Hardness(*sorted(ends)))


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([6.5, "6.5", " 6,5 ", "6½", "6 1/2", np.float32(6.5)], (6.5, 6.5)),
        ([(6, 7), [6, 7], "6-7", "6 – 7", "6 to 7", Hardness(6, 7)], (6, 7)),
        ([">5.5", "> 5½"], (5.5, 10)),
        (["<3"], (1, 3)),
    ],
)
def test_hardness_is_read_as_people_write_it(values, ends):
    assert {Hardness.parse(value) for value in values} == {Hardness(*ends)}


@pytest.mark.parametrize(
    "value", ["", "hard", "0", "11", "7-6", "-3", float("nan"), (0, 3), [7, 6], (6, None), (5, 6, 7), "1e1"]
)
def test_what_is_not_a_hardness_is_refused(value):
    with pytest.raises(UserError, match="hardness"):
        Hardness.parse(value)


@given(
    st.lists(st.floats(-20, 20), min_size=4, max_size=4), st.lists(st.none() | ranges, min_size=4, max_size=4), ranges
)
def test_a_species_that_fits_or_has_no_entry_never_loses(identifier, logits, known, measured):
    card, fit = identifier.model.card, np.array([measured.fit(each) for each in known])
    before, after = (Answer.weigh(card, np.array(logits), 0, each) for each in (np.ones(4), fit))
    assert sum(after.probabilities.values()) == pytest.approx(1)
    assert after.species in after.shortlist
    assert after.unknown >= before.unknown
    for name, each in zip(card.species, known, strict=True):
        if each is None or (each.low <= measured.high and measured.low <= each.high):
            assert after.probabilities[name] >= before.probabilities[name] * (1 - 1e-9)


def test_a_scratch_test_settles_a_tie_and_a_contradiction_is_none_of_these(identifier):
    card, familiar = identifier.model.card, 1e6
    known = [Hardness(7, 7), Hardness(3, 3), Hardness(1, 1), Hardness(1, 1)]

    def answer(hardness):
        fit = np.array([Hardness.parse(hardness).fit(each) for each in known])
        return Answer.weigh(card, np.array([30.0, 30, 0, 0]), familiar, fit)

    assert (answer(7).species, answer(3.5).species) == (card.species[0], card.species[1])
    assert [answer(hardness).unknown for hardness in (7, 3.5, 10)] == [False, False, True]


def test_own_entries_add_to_the_shipped_ones_and_win(model, quartz, tmp_path):
    (tmp_path / "own.csv").write_text("species,hardness\nQuartz,2\nMonazite-(Ce),5-5.5\n")
    shipped, own = Identifier(model), Identifier(model, tmp_path / "own.csv")
    assert set(shipped.without_hardness) - set(own.without_hardness) == {"Monazite-(Ce)"}
    soft = [each.identify(quartz, hardness=2).probabilities["quartz"] for each in (shipped, own)]
    assert soft[0] < shipped.identify(quartz).probabilities["quartz"] <= soft[1]


def test_every_species_of_the_sample_has_a_range():
    names = [folder.name.upper() for folder in (TEMPLATE / "sample/photos").iterdir()]
    assert len(names) > 5
    assert None not in ranges_of(names)


@pytest.mark.parametrize(
    "text",
    [
        "species,low,high\nsmoky quartz,7,7\nMonazite-(Ce),5,5.5\n",
        "\ufeffMineral;Hardness min;Hardness max\r\nSmoky_Quartz ;7;\r\n;;\r\nMonazite-(Ce);5;5,5\r\n",
        "Our cabinet\n\nNotes\tName\tHardness (Mohs)\nx\tsmoky quartz\t7\n\tMonazite-(Ce)\t5–5½\n\tgold\t\n",
        'species, hardness\nsmoky quartz, 7\nMonazite-(Ce),"5 to 5,5"\nsmoky quartz,7.0,\n',
    ],
)
def test_tables_as_people_save_them_give_the_clean_result(text, tmp_path):
    (tmp_path / "own.csv").write_bytes(text.encode())
    assert read_table(tmp_path / "own.csv") == CLEAN


def test_a_workbook_gives_the_clean_result(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Species", "From", "To"], ["Smoky quartz", 7, 7.0], ["Monazite-(Ce)", 5, 5.5]):
        book.active.append(row)
    book.save(tmp_path / "own.xlsx")
    assert read_table(tmp_path / "own.xlsx") == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"quartz,7\n", "needs a header"),
        (b"species,hardness\n", "no row"),
        (b"species,hardness\nquartz,6,5\n", "row 2: it has a number under no heading"),
        (b"species,hardness,\nquartz,6,5\n", "row 2: it has a number under no heading"),
        (b"species,hardness\nopal,06-May\n", "row 2: '06-May' is a date"),
        (b"species,low,high\nopal,6,5\n", "row 2: .* lower end first"),
        (b"species,hardness\nopal,6\nOpal,5\n", "row 3: 'Opal' already"),
        (b"species,hardness\n,6\n", "no species"),
        (b"species,Vickers hardness,Mohs\nopal,600,6\n", "ambiguous"),
        ("species,hardness\nopal,6\n".encode("utf-16"), "save it as UTF-8$"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "own.csv").write_bytes(content)
    with pytest.raises(UserError, match=rf"own\.csv: .*{cause}"):
        read_table(tmp_path / "own.csv")
