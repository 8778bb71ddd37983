"""What the detail box shows about the selected line. Workers make every page."""
