"""The steps of `annotation.domain.imports`, which a batch of records passes through."""
