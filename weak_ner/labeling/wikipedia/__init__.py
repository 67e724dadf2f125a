"""From Wikipedia dumps to a weakly labelled corpus. `build.build_corpus` runs the steps in order."""
