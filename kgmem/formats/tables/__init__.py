"""Tables and JSON: facts in rows, as people and programs save them."""
