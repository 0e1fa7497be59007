mod compare;
mod sample;
