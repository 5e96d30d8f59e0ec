"""Pictures of a rule book: described once as charts, then drawn as SVG or with matplotlib."""
