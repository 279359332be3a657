"""What an app may be about. `web:hard` is frozen, so a domain's words never change."""

from typing import NamedTuple


class Domain(NamedTuple):
    plural: str
    noun: str
    users: str
    area: str  # a part of the API's path
    title: str  # this and the following are labels
    person: str
    note: str
    number: str
    flag: str
    unflagged: str
    money: str
    time: str
    action: str  # what a bulk action does to a record
    tally: str  # how often that has been done


_TABLE = """
invoices | invoice | a firm's accountants | billing | Subject | Contact | Memo | Line count | Paid | Outstanding | Amount | Due at | Remind | Reminders
shifts | shift | a hospital's ward managers | rota | Post | Nurse | Handover | Minutes | Covered | Vacant | Bonus | Starts at | Notify | Notices
parts | part | a warehouse's stock clerks | stock | Part name | Buyer | Location | Quantity | Counted | To count | Unit cost | Arrives at | Reorder | Orders
tickets | ticket | a help desk's agents | support | Summary | Assignee | Next step | Estimate | Resolved | Active | Credit | Reply by | Escalate | Escalations
bookings | booking | a hotel's receptionists | desk | Party | Host | Requests | Room number | Arrived | Expected | Deposit | Check-in | Email | Emails
shipments | shipment | a carrier's dispatchers | freight | Consignment | Driver | Instructions | Weight | Delivered | In transit | Freight charge | Pickup at | Trace | Traces
claims | claim | an insurer's handlers | cases | Incident | Adjuster | Findings | Risk score | Approved | In review | Payout | Inspect at | Chase | Chasers
samples | sample | a laboratory's technicians | lab | Specimen | Analyst | Observation | Volume | Tested | Queued | Fee | Collect at | Print | Labels printed
loans | loan | a library's staff | lending | Book | Borrower | Condition | Shelf number | Returned | Out | Fine | Return by | Renew | Renewals
repairs | repair | a garage's mechanics | workshop | Vehicle | Mechanic | Diagnosis | Labour units | Finished | In the shop | Quote | Ready at | Text | Texts sent
candidates | candidate | a firm's recruiters | hiring | Applicant | Interviewer | Impression | Test score | Shortlisted | Undecided | Day rate | Interview at | Invite | Invitations
pledges | pledge | a charity's fundraisers | giving | Campaign | Donor | Dedication | Appeal number | Received | Promised | Gift | Call at | Thank | Letters
inspections | inspection | a city's building inspectors | permits | Site | Inspector | Defects | Floor area | Passed | Not signed off | Permit fee | Visit at | Summon | Summonses
episodes | episode | a radio station's producers | studio | Headline | Presenter | Synopsis | Running time | Aired | Upcoming | Budget | Airs at | Promote | Promotions
"""  # noqa: E501

DOMAINS = {
    domain.plural: domain
    for domain in (Domain(*line.split(" | ")) for line in _TABLE.strip().splitlines())
}
