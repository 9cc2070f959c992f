"""The figures as the papers print them, mistakes included."""
