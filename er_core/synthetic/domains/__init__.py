"""The kinds of entity that tasks can be generated for, one a module."""

from er_core.synthetic.domains.companies import COMPANIES, VENDORS
from er_core.synthetic.domains.films import FILMS
from er_core.synthetic.domains.music import MUSIC
from er_core.synthetic.domains.names import LOCALITIES, ORGANISATIONS
from er_core.synthetic.domains.payments import PAYMENTS, RECEIPTS
from er_core.synthetic.domains.people import CONTACTS, PEOPLE
from er_core.synthetic.domains.places import PLACES
from er_core.synthetic.domains.premises import PREMISES
from er_core.synthetic.domains.products import PRODUCTS
from er_core.synthetic.domains.publications import PUBLICATIONS
from er_core.synthetic.domains.stock import STOCK

DOMAINS = {
    domain.name: domain
    for domain in (
        PEOPLE,
        CONTACTS,
        COMPANIES,
        VENDORS,
        PLACES,
        PREMISES,
        PRODUCTS,
        STOCK,
        FILMS,
        MUSIC,
        PUBLICATIONS,
        PAYMENTS,
        RECEIPTS,
        ORGANISATIONS,
        LOCALITIES,
    )
}
