from annotation.domain.walking import by_length


def test_a_chunk_ends_at_its_size_or_once_its_texts_are_long_enough():
    texts = ["a", "b", "c", "a long one", "de", "fgh", "i"]
    chunks = list(by_length(texts, len, size=3, most=5))
    assert chunks == [["a", "b", "c"], ["a long one"], ["de", "fgh"], ["i"]]
