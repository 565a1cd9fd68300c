"""Opening what format 1 stored. There one view held the work, the screen and a story of whole views."""
