mod damage;
mod model;
mod queries;
mod retention;
