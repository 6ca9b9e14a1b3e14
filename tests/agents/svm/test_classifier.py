import numpy as np
import pytest
from sklearn.svm import SVC

from agents.svm.classifier import Classifier
from envs.core.errors import InputError

IS_FLAG = np.arange(80) % 10 != 3


def rows(count, seed):
    rng = np.random.default_rng(seed)
    return np.where(IS_FLAG, rng.random((count, 80)) < 0.3, rng.normal(size=(count, 80))).astype(np.float32)


def fitted(classes=(0, 1, 2, 3, 4), gamma=0.02):
    features = rows(300, 0)
    labels = np.array(classes)[features[:, 3::10][:, : len(classes)].argmax(axis=1)]
    svc = SVC(C=30, gamma=gamma, class_weight="balanced", decision_function_shape="ovo").fit(features, labels)
    return svc, Classifier.from_sklearn(svc, IS_FLAG, 5)


@pytest.mark.parametrize("classes", [(0, 1, 2, 3, 4), (0, 2, 3), (1, 4)])
@pytest.mark.parametrize("gamma", [0.002, 0.1, 1.0])
def test_the_vote_is_scikit_learns(classes, gamma):
    svc, classifier = fitted(classes, gamma)
    features = np.concatenate([rows(1000, 1), rows(300, 0)])
    assert (classifier.predict(features) == svc.predict(features)).all()
    theirs = svc.decision_function(features).reshape(len(features), -1) * (-1 if len(classes) == 2 else 1)
    np.testing.assert_allclose(classifier.margins(features), theirs, atol=1e-8)


def test_a_row_has_the_same_margins_in_any_batch():
    classifier, features = fitted()[1], rows(33, 1)
    alone = [classifier.margins(features[row : row + 1]) for row in range(33)]
    assert np.array_equal(np.concatenate(alone), classifier.margins(features))
    assert classifier.predict(features[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("flags", lambda array: array[:, :8], "flags"),
        ("amounts", lambda array: array[1:], "amounts"),
        ("weights", lambda array: array * np.nan, "weights"),
        ("intercepts", lambda array: None, "intercepts"),
        ("counts", lambda array: array + 1, "counts"),
        ("counts", lambda array: array + np.array([-1000, 1000, 0, 0, 0]), "counts"),
        ("classes", lambda array: array + 1, "classes from 0 to 4"),
        ("gamma", lambda array: -array, "gamma"),
    ],
)
def test_damaged_arrays_are_refused(name, change, cause):
    arrays = fitted()[1].arrays
    with pytest.raises(InputError, match=cause):
        Classifier(arrays | {name: change(arrays[name])}, IS_FLAG, 5)
