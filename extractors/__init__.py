"""From a file to a document, from a document to a reading, and from a reading to measurements."""
