"""The tour's legs through the Label tab."""


def label(tour):
    tour.act("tab_Label")
    tour.person.wait_for_words()
    tour.see("Label")
    dialogs = {"History": "history", "Locale": "locale", "Keys": "keys", "Your name": "name", "About": "about"}
    for name, action in (dialogs | {"Words": "words_from", "Scripts": "scripts"}).items():
        tour.dialog(name, action)
    tour.person.return_to_window()
    tour.person.press("Ctrl+Shift+F")
    tour.person.type("total")
    tour.see("Label: find")
    tour.person.press("Esc")
    tour.dialog("Remove the document", "remove_document")
    tour.act("add_extra_field")
    word = tour.person.label_editor.words.words[-1]
    tour.dialog("Add an extra field", lambda: tour.person.click_at(tour.person.point(*word.box.centre)))
    tour.dialog("Draw a table", "draw_grid")
