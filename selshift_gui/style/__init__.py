"""How the window looks: colours, icons and the style sheet."""
