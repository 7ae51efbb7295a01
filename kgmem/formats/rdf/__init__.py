"""RDF 1.1 and 1.2: the vocabulary, the writer and the readers."""
