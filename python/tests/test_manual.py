"""The examples of the manual and of the package's own docs."""

import doctest
from pathlib import Path

import slidecount


def test_the_examples_of_the_manual_are_right() -> None:
    page = Path(__file__).parents[2] / "docs" / "python.md"
    # The fence that ends an example is no part of its output.
    test = doctest.DocTestParser().get_doctest(
        page.read_text().replace("```", ""), {}, page.name, str(page), 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert failed == 0 and attempted > 20


def test_the_example_of_the_package_is_right() -> None:
    assert tuple(doctest.testmod(slidecount)) == (0, 2)
