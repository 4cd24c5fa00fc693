"""The named constants of constants.cu, in conditions and questions."""

from pathlib import Path

import pytest
from editor import Editor, Refused, line_with

SOURCE = Path(__file__).with_name("constants.cu")


@pytest.fixture(scope="module")
def launched():
    with Editor() as editor:
        editor.launch(program=str(SOURCE), stopOnEntry=True)
        yield editor


def run_to(editor, text, condition=""):
    editor.jump("/launch 1")
    editor.break_at(SOURCE, line_with(SOURCE, text), condition=condition)
    assert editor.go("continue")["reason"] == "breakpoint"
    return editor


def test_a_condition_names_a_constant(launched):
    editor = run_to(launched, "under a local", "threadIdx.x == kTile - 1")
    assert editor.value("threadIdx.x") == "31"
    assert editor.value("kLocal") == "131"


def test_constants_have_their_values_and_types(launched):
    editor = run_to(launched, "under a local")
    wanted = {"kArea": "128", "kMask": "15", "kMask - 16": "4294967295", "kWrapped + 0": "255",
              "kHalfRange": "9223372036854775807", "kEighth": "0.125", "kUnnamed": "-4",
              "kSecond": "1", "kEleventh": "10", "Step::kTenth": "9", "Colour::kGreen": "0"}
    assert {name: editor.value(name) for name in wanted} == wanted


@pytest.mark.parametrize(("names", "complaint"), [
    ("MACRO kOthers kLater kGreen", "there is no variable"),
    ("kCalled kFromCalled kFromMacro kWide", "more than the debugger can read"),
    ("kEither kParameter kMember kListed kRedefined", "declared more than once"),
    ("kAbsent", "under an #if")])
def test_a_doubtful_name_is_refused(launched, names, complaint):
    editor = run_to(launched, "under a local")
    for name in names.split():
        with pytest.raises(Refused, match=complaint):
            editor.value(name)


def test_a_base_class_may_hide_any_constant(launched):
    with pytest.raises(Refused, match="may hide `kTile`"):
        run_to(launched, "in a derived class").value("kTile")
