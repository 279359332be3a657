"""What the training tasks are about. No domain is one of web:v1's."""

from typing import Literal, NamedTuple


class Field(NamedTuple):
    label: str
    kind: Literal["text", "email", "number", "choice", "toggle"] = "text"
    choices: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.label.lower().replace(" ", "_")


class Domain(NamedTuple):
    place: str
    thing: str  # one word, whose plural adds an s
    title: Field  # which a row of the list shows
    fields: tuple[Field, ...]


def _domain(about: str, text: str, number: str, choice: str, toggle: str, email: str) -> Domain:
    place, thing, title = about.split(", ")
    label, _, choices = choice.partition(": ")
    fields = (
        Field(text),
        Field(number, "number"),
        Field(label, "choice", tuple(choices.split(", "))),
        Field(toggle, "toggle"),
        Field(email, "email"),
    )
    return Domain(place, thing, Field(title), fields)


# fmt: off
DOMAINS = (
    _domain("a town library, loan, Book", "Borrower", "Weeks",
            "Branch: Harbour, Hilltop, Riverside", "Large print", "Reminder email"),
    _domain("a bicycle workshop, repair, Problem", "Owner", "Hours",
            "Frame: Steel, Carbon, Aluminium", "Under warranty", "Contact email"),
    _domain("a community garden, plot, Crop", "Gardener", "Beds",
            "Soil: Clay, Loam, Sand", "Has shade", "Member email"),
    _domain("a vet's practice, patient, Pet", "Keeper", "Age",
            "Species: Rabbit, Parrot, Tortoise", "Vaccinated", "Billing email"),
    _domain("a bakery, batch, Recipe", "Baker", "Trays",
            "Oven: Deck, Rack, Stone", "Contains nuts", "Supervisor email"),
    _domain("a museum, exhibit, Object", "Lender", "Crates",
            "Wing: Antiquity, Maritime, Textiles", "Fragile", "Curator email"),
    _domain("a marina, berth, Boat", "Skipper", "Nights",
            "Pontoon: Inner, Middle, Outer", "Shore power", "Invoice email"),
    _domain("a school, trip, Destination", "Teacher", "Pupils",
            "Transport: Coach, Ferry, Train", "Packed lunch", "Office email"),
    _domain("a radio station, programme, Headline", "Presenter", "Minutes",
            "Genre: Comedy, Drama, Science", "Recorded", "Producer email"),
    _domain("a warehouse, shipment, Goods", "Carrier", "Pallets",
            "Dock: North, South, West", "Chilled", "Driver email"),
    _domain("a laboratory, sample, Substance", "Technician", "Vials",
            "Storage: Freezer, Fridge, Shelf", "Hazardous", "Results email"),
    _domain("a theatre, rehearsal, Play", "Director", "Actors",
            "Room: Attic, Cellar, Studio", "In costume", "Manager email"),
    _domain("an apiary, inspection, Hive", "Beekeeper", "Frames",
            "Temper: Calm, Nervous, Fierce", "Queen seen", "Mentor email"),
    _domain("a print shop, poster, Caption", "Designer", "Copies",
            "Paper: Glossy, Matte, Linen", "Laminated", "Proof email"),
    _domain("a running club, race, Course", "Organiser", "Laps",
            "Surface: Road, Track, Trail", "Floodlit", "Marshal email"),
    _domain("a food bank, donation, Product", "Donor", "Boxes",
            "Aisle: Tins, Dairy, Cereals", "Perishable", "Receipt email"),
)
# fmt: on
