import pytest

from mineralid.config import TEMPLATE, load
from mineralid.errors import UserError


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cfl.gama": 1}, "cfl.gama is not a setting"),
        ({"clf.gamma": 1}, "clf.gamma is not a setting"),
        ({"cfl.gamma": -1}, "cfl.gamma is -1"),
        ({"cfl.gamma": float("nan")}, "cfl.gamma is nan"),
        ({"crt.tau": "atuo"}, "crt.tau is 'atuo'"),
        ({"variants": ["cfl-feb"]}, "variants.0 is 'cfl-feb'"),
        ({"split.ratios": [0, 1, 1]}, "split.ratios.0 is 0"),
        ({"fusion.backbones": ["vgg11"]}, "vgg11"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(change, message):
    with pytest.raises(UserError, match=message) as error:
        load(overrides=change)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("text", ["", "# nothing\n", "[1]"])
def test_a_file_without_settings_is_named(text, tmp_path):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(UserError, match=r"params\.yaml holds no settings"):
        load(tmp_path / "params.yaml", {"cfl.gamma": 1})


def test_a_small_number_as_dvc_writes_it_is_a_number(tmp_path):
    (tmp_path / "params.yaml").write_text((TEMPLATE / "params.yaml").read_text().replace("0.0003", "3e-05"))
    assert load(tmp_path / "params.yaml").cfl.gamma == 0.00003


def test_a_variant_carries_only_the_settings_that_affect_it():
    before, after = load(), load(overrides={"cfl.gamma": 0.1, "recipes.paper.lr": 1})
    assert {variant for variant in before.variants if before.of(variant) != after.of(variant)} == {
        "cfl",
        "feb-cfl",
        "cfl-crt",
        "feb-cfl-crt",
    }
