mod outage;
mod walk;
