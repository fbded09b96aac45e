"""How far rows are from each other, and the structures that find near ones."""
