"""What a person does to the open document's labels, apart from the widgets that show them."""
