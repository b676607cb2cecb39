mod language;
mod recorded;
mod robustness;
