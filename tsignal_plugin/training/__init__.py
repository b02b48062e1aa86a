"""Training, cross-validation and scoring. Prediction imports nothing from here."""
