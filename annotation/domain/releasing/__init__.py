"""The parts of a release, which `annotation.domain.releases` puts together."""
