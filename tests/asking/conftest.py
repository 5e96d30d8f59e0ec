import pytest

from fuzzyweb import FuzzyClassifier, FuzzyRegressor
from tests.asking.tables import loans, mixes


@pytest.fixture(scope="session")
def mix_book():
    rows = mixes(600)
    return FuzzyRegressor(6, folds=5).fit(rows.iloc[:, :-1], rows.strength).rulebook_


@pytest.fixture(scope="session")
def loan_book():
    rows = loans(600)
    return FuzzyClassifier(5, folds=5).fit(rows.iloc[:, :-1], rows.risk).rulebook_
