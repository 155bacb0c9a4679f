import pytest

from windfall.query.domain.masks import mask_user_id


@pytest.mark.parametrize(
    ("user_id", "shown"),
    [("a", "***"), ("张三", "张***"), ("ada", "a***"), ("user", "u***r"), ("13812345678", "13***78")],
)
def test_at_most_half_of_an_id_shows(user_id, shown):
    assert mask_user_id(user_id) == shown
