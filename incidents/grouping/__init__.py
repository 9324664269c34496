"""The jobs that run the engine on stored reports. Imported late, since it loads scikit-learn."""
