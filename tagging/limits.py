"""The stated limits on what is imported. Input past one is refused, and the message names it."""

TEXT_LENGTH = 2_000_000  # code points in a document: some 300,000 words
SPANS = 400_000  # in one list of spans; a token layer has one for every word
ID_LENGTH = 255  # also of a group
LABEL_LENGTH = 100
ANNOTATOR_LENGTH = 150
ANNOTATORS_WANTED = 1_000
JSON_DEPTH = 50
RECORD_LENGTH = 64_000_000  # characters in one line of a file, or in one item of a JSON array
UPLOAD_BYTES = 2_000_000_000  # in one request
UNZIPPED_BYTES = 2_000_000_000
ZIP_ENTRIES = 100_000
ZIP_DEPTH = 50  # folders inside folders
