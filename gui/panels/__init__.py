"""The cards beside the plots. They talk to the state and its controls, never to each other."""
