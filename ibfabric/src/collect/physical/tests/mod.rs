mod asking;
mod values;
