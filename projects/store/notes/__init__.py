"""What people write beside the labels: notes, questions, reasons for skipping, and guidelines."""
