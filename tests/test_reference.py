import pytest

from scripts import reference


@pytest.mark.parametrize(("name", "text"), reference.pages().items(), ids=lambda value: value[:16])
def test_generated_pages_are_current(name, text):
    assert (reference.DOCS / name).read_text() == text, "run `make reference`"
