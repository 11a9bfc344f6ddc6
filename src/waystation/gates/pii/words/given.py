"""Given names from many languages."""

from waystation.gates.pii.words import word_set

GIVEN = word_set("""
Aarav Aaron Abby Abdul Abdullah Abebe Abel Abhishek Abigail Abraham Adaeze Adam Adebayo Adele Adeline Aditi
Aditya Adolfo Adrian Adriana Adrienne Adèle Afonso Agata Agathe Agnes Agnieszka Agustín Ahmad Ahmed Ahmet
Aidan Aiden Aiko Aileen Aimee Aino Aisha Ajay Akash Akiko Akira Aksel Alain Alan Alana Alastair Alba Albert
Alberto Aldo Alec Alejandra Alejandro Aleksander Aleksandr Aleksandra Aleksi Alena Alessandra Alessandro
Alessia Alessio Alex Alexander Alexandra Alexandre Alexandru Alexei Alexey Alexis Alfie Alfonso Alfred
Alfredo Ali Alice Alicia Alina Aline Alisa Alisha Alison Alistair Allan Allen Allison Alma Alonzo Althea
Alvin Alyssa Amal Amanda Amara Ambrose Amelia Amina Amir Amira Amit Amos Amparo Amy Amélie Ana Anand Ananya
Anastasia Anatoly Anaïs Anders Andre Andrea Andreas Andrei Andrew Andrey Andrzej András André Andrés Andy
Aneta Anette Angela Angelica Angelina Angelo Angie Angus Anh Anika Anil Anita Anja Anjali Anke Ankit Ann
Anna Annabelle Anne Annette Annie Annika Anouk Ansel Ante Anthony Antje Antoine Antoinette Anton Antonella
Antonia Antonio Antony Antti António Antônio Anwar Aoife Arabella Araceli Archie Ariana Ariel Arjun Arlene
Arlo Armand Armando Arnaud Arne Arnold Artem Arthur Arturo Arun Ashley Ashok Astrid Attila Aubrey Audrey
Augustine Augustus Aurélie Ava Avi Axel Aylin Ayodele Ayumi Ayşe Aziz Babatunde Bailey Balázs Baptiste
Barbara Barnaby Barney Barry Bartholomew Bartosz Beata Beatrice Beatrix Beatriz Becky Belinda Bella Ben
Benedict Bengt Benito Benjamin Benny Benoît Bernadette Bernard Bernardo Bernd Bernice Bernie Bert Bertha
Bessie Beth Bethany Betsy Betty Beverly Bianca Bilal Billy Birgit Birgitta Bjarne Björn Bjørn Blake Blanca
Blanche Bob Bobby Bodil Bogdan Bojan Bonnie Boris Brad Bradford Bradley Brady Bram Brandi Brandon Branko
Brenda Brendan Brenna Brent Brett Brian Brianna Bridget Brielle Brigitte Brittany Bronwyn Brooke Bruce Bruna
Bruno Bryan Bryce Bryony Burak Byron Caio Caitlin Caleb Callie Callum Calvin Cameron Camila Camilla Camille
Candace Cara Carina Carl Carla Carlo Carlos Carly Carmela Carmen Carol Carole Caroline Carolyn Carrie Carson
Casey Cassandra Cassie Catalina Caterina Catherine Cathy Cecil Cecilia Cecily Cedric Celeste Celia Cem Chad
Chantal Charlene Charles Charlie Charlotte Charmaine Cheryl Chester Chiara Chidi Chinedu Chinonso Chioma
Chloe Chloé Chris Christa Christian Christina Christine Christoph Christophe Christopher Christos Christy
Ciara Ciaran Cindy Claire Clara Clare Clarence Clarissa Claude Claudia Claudio Clayton Clement Clementine
Clifford Clinton Clive Clyde Clément Cody Colby Colette Colin Colleen Connie Connor Conor Conrad Constance
Consuelo Cora Cordelia Corey Corinna Corinne Cormac Cornelis Cornelius Courtney Craig Cristian Cristina
Csaba Curtis Cynthia Cyril Cyrus Cécile Céline César Daan Daiki Daisuke Daisy Dale Dalia Dalton Damian
Damien Damir Damon Dan Dana Daniel Daniela Daniele Danielle Danny Danuta Daphne Darcy Daria Dario Darius
Dariusz Darko Darla Darlene Darnell Darrell Darren Darryl Dave Davi David Davide Davina Davor Dawid Deanna
Debbie Deborah Debra Declan Deepa Deepak Deirdre Delia Delilah Della Delphine Demetrius Denis Denise Deniz
Dennis Denzel Derek Dermot Derrick Deshawn Desmond Devin Dexter Diana Diane Dianne Didier Diego Dieter
Dimitra Dimitris Dina Diogo Dirk Divya Dmitri Dmitry Dolores Domenico Dominic Dominick Dominik Dominique
Donald Donna Donovan Dora Doreen Dorian Doris Dorota Dorothy Doug Douglas Dragan Dragana Duane Duarte Duc
Dudley Duncan Dustin Dwayne Dwight Dylan Ebba Eddie Edgar Edith Edmond Edmund Edna Edoardo Eduardo Edward
Edwin Edwina Eero Eeva Eileen Einar Eitan Ekaterina Elaine Eleanor Eleanora Elena Eleni Eli Elias Elif
Elijah Elin Elinor Elisa Elisabeth Elise Eliza Elizabeth Eliška Elke Ella Ellen Ellie Elliot Elliott Ellis
Elmer Eloise Elsa Elsie Elton Elvira Elvis Elżbieta Emanuel Emanuele Emeka Emi Emil Emilia Emilio Emily Emma
Emmanuel Emmett Emre Enid Enrico Enrique Enzo Eoin Ephraim Eric Erica Erik Erika Erin Ernest Ernesto Erwin
Erzsébet Esme Espen Esperanza Esteban Estelle Esther Eszter Ethan Ethel Eugene Eugenia Eunice Eva Evan
Evangeline Evelyn Everett Evgeny Evie Ewa Ezekiel Ezra Fabian Fabien Fabio Fabián Fabrice Fabrizio Faisal
Fanny Farah Farid Fatima Fatma Fatou Faye Federica Federico Felicia Felicity Felipe Felix Femi Femke
Ferdinand Ferenc Fergus Fernanda Fernando Filip Filippo Finley Finn Fiona Flora Florian Floris Floyd Frances
Francesca Francesco Francine Francis Francisca Francisco Franco Frank Franklin František Franz Franziska
François Françoise Fred Freda Freddie Frederick Frederik Fredrik Freja Freya Frida Frieda Friedrich Fritz
Frédéric Fyodor Fábio Gabriel Gabriela Gabriele Gabriella Gabrielle Gail Galina Ganesh Gareth Garrett Gary
Gaston Gaurav Gavin Geert Gemma Genevieve Geneviève Geoff Geoffrey Georg George Georges Georgette Georgina
Georgios Gerald Geraldine Gerard Gerardo Gergely Gerhard Gerrit Gertrude Giacomo Gianluca Gianni Gideon
Gilbert Giles Gilles Gillian Gina Ginny Giorgia Giorgio Giorgos Giovanna Giovanni Gisela Giselle Giulia
Giulio Giuseppe Gladys Glen Glenda Glenn Gloria Godfrey Gonzalo Gonçalo Goran Gordon Graciela Graham Greg
Gregory Greta Gretchen Griffin Grigory Grzegorz Guadalupe Gudrun Guilherme Guillaume Guillermo Gunnar Gus
Gustav Gustavo Guðmundur Guðrún Gwen Gwendolyn György Gábor Gérard Günter Habib Hailey Hakan Hal Halina
Hamid Hamza Hana Hank Hanna Hannah Hanne Hannu Hans Harald Harish Harley Harold Harriet Harrison Harry
Haruka Haruki Haruto Harvey Hasan Hassan Hattie Hayden Hayley Hazel Heather Hector Heidi Heike Heikki
Heinrich Heinz Helen Helena Helga Helmut Hendrik Henri Henrietta Henrik Henrique Henry Henryk Herbert Herman
Hermann Hervé Hester Hideo Hilda Hillary Hiroko Hiroshi Hiroyuki Holger Holly Homer Horace Horst Howard
Hubert Hugh Hugo Hui Huong Hussein Håkan Hélène Ian Ibrahim Ichiro Ida Ifeoma Ignacio Ignatius Igor Ilaria
Ildikó Ilkka Ilya Imani Imelda Imogen Imran Imre Ines Inge Ingeborg Inger Ingrid Inés Inês Ioana Ioannis Ira
Irena Irene Irina Irma Irving Irwin Isaac Isabel Isabela Isabella Isabelle Isadora Isaiah Ishaan Isla Ismail
Isobel István Ivan Ivana Ivor Iwona Jaakko Jabari Jacek Jacinta Jack Jackie Jacob Jacqueline Jacques Jadwiga
Jaime Jake Jakob Jakub Jamal James Jamie Jana Jane Janelle Janet Janice Janina Janine Janne Janusz Jared
Jari Jaroslav Jarvis Jasmine Jason Jasper Javier Jay Jayden Jean Jeanette Jeanne Jed Jeff Jeffery Jeffrey
Jelena Jemima Jenifer Jenna Jennie Jennifer Jenny Jens Jeremiah Jeremy Jeri Jermaine Jeroen Jerome Jerry
Jerzy Jesper Jess Jesse Jessica Jessie Jesús Jian Jiho Jill Jillian Jim Jimena Jimmy Jing Jisoo Jitka Jiří
Jo Joachim Joan Joana Joann Joanna Joanne Joaquín Jocelyn Jodie Jody Joe Joel Joey Johan Johann Johanna
Johannes John Johnny Jolene Jon Jonah Jonas Jonathan Joost Jorge Joris Jose Josef Josefa Joseph Josephine
Josh Joshua Josiah Josie Josip José Joyce João Juan Juana Juanita Jude Judit Judith Judy Juha Juhani Jukka
Jules Julia Julian Juliana Julie Julien Juliet Juliette Julio Julius Justin Justine Justyna János Jérôme Jón
József Jörg Jørgen Júlia Jürgen Kacper Kaisa Kaitlyn Kaleb Kamil Kaori Kara Kareem Karel Karen Kari Karim
Karin Karina Karl Karol Karolina Karsten Karthik Kasey Kasper Katalin Katarina Katarzyna Kate Katelyn
Katerina Kateřina Katharina Katherine Kathie Kathleen Kathryn Kathy Katie Katja Katrin Katrina Katy Kavita
Kavya Kay Kayla Kazimierz Kazuki Kazuo Keiko Keira Keisha Keith Kellie Kelly Kelsey Kelvin Ken Kendall
Kendra Kenji Kenneth Kenny Kenta Kerry Kerstin Kevin Khadija Khalid Kieran Kim Kimberly Kiran Kirill Kirk
Kirsten Kirsty Kjell Klaus Knut Koen Kofi Koji Konrad Konstantin Kostas Krishna Krista Kristen Kristian
Kristin Kristina Kristoffer Kristy Krystyna Krzysztof Ksenia Kumiko Kurt Kwame Kyle Kylie Lachlan Ladislav
Laila Lakshmi Lamar Lana Landon Lara Larisa Larissa Larry Lars Lasse Latoya Laura Lauren Laurence Laurent
Laurie Lawrence Layla Lea Leah Leandro Leanne Leif Leila Lena Lene Lenka Lenny Leo Leon Leona Leonard
Leonardo Leonid Leonie Leonor Leonora Leopold Leroy Leslie Lester Leticia Levi Lewis Liam Libby Lieke Liisa
Lila Lilian Liliana Lillian Lilly Lily Lina Linda Lindsay Lindsey Linh Linnea Linus Lionel Lisa Livia Liz
Ljubica Lloyd Logan Lois Lola Lorena Lorenzo Loretta Lori Lorna Lorraine Lotte Lottie Louis Louisa Louise
Luana Luc Luca Lucas Lucia Luciana Luciano Lucie Lucien Lucille Lucy Lucía Ludwig Luella Luigi Luis Luisa
Luiz Luka Lukas Luke Lukáš Luther Luís Lydia Lyle Lynda Lynn Lynne Lyudmila László Léa Maarten Mabel Maciej
Mackenzie Maddie Madeleine Madeline Madelyn Mads Mae Maeve Magdalena Maggie Magnus Mahesh Mahmoud Maisie
Maja Makoto Maksim Malcolm Malik Malin Mallory Mamadou Mandy Manfred Manish Manoj Manon Manuel Manuela Mara
Marc Marcel Marcella Marcello Marcelo Marcia Marcin Marco Marcos Marcus Marek Margaret Margarita Margaux
Margery Margo Margot Marguerite Maria Mariah Mariam Marian Mariana Marianne Marie Marieke Marija Marijke
Marilyn Marina Mario Marion Marisa Marisol Marissa Mariusz Marja Marjorie Markku Marko Markus Marlene Marlon
Marnie Marsha Marshall Marta Martha Martin Martina Marty Martín Marvin Mary Maryam María Masahiro Masako
Masato Mason Massimo Matej Mateo Mateusz Matheus Mathew Mathias Mathieu Mathilde Matilda Mats Matt Matteo
Matthew Matthias Matti Matías Maureen Maurice Mauricio Maurizio Mauro Mavis Maxim Maxime Maximilian Maxine
Maxwell Maya Mayumi Małgorzata Meera Megan Meghan Megumi Mehdi Mehmet Mei Melanie Melba Melinda Melissa
Melvin Meredith Mette Mia Micah Michael Michaela Michal Michał Micheal Michel Michele Michelle Mickey Miguel
Mihaela Mihai Mika Mikael Mike Mikhail Mikkel Mikko Milan Mildred Milica Millie Milo Milton Mindy Ming Minh
Minho Minjun Minna Minnie Miranda Miriam Mirjana Miroslav Misaki Mitchell Mohamed Mohammad Mohammed Mohan
Moira Molly Mona Monica Monika Monique Morgan Moritz Morris Morten Moses Moshe Muhammad Murat Muriel Murilo
Murray Mustafa Myra Myrtle Márcia Nabil Nadezhda Nadia Nadine Nancy Nanette Naoki Naoko Naomi Nasser Natalia
Natalie Natalya Natasha Nathalie Nathan Nathaniel Naveen Ned Neha Neil Nellie Nelson Nenad Neville Ngozi
Niamh Nicholas Nick Nico Nicola Nicolas Nicole Nicolás Niels Nigel Nikhil Nikita Nikki Niklas Nikola Nikolai
Nikolay Nikos Nils Nina Nisha Nkechi Noah Noam Noel Nolan Noor Nora Norbert Noreen Noriko Norma Norman Nuno
Nuria Octavia Odette Oisin Oksana Olaf Olav Ole Oleg Olena Olga Oliver Olivia Olivier Ollie Olof Olumide
Omar Ondřej Ophelia Orla Osamu Oscar Oskar Osman Oswald Otis Otto Otávio Owen Paavo Pablo Padraig Paige
Paloma Pam Pamela Paola Paolo Patrice Patricia Patrick Patsy Patty Paul Paula Paulette Pauline Paulo Pavel
Paweł Pedro Peggy Pekka Penelope Percy Pernille Perry Pete Peter Petr Petra Phil Philip Philipp Philippa
Philippe Phillip Phoebe Phyllis Pierre Pieter Pietro Pilar Piotr Polina Polly Pooja Pradeep Prakash Pranav
Preston Priscilla Priya Priyanka Prudence Päivi Péter Quentin Quincy Quinn Rachael Rachel Radek Radu Rafael
Rafaela Rafał Raffaele Rahul Rainer Raj Rajesh Rakesh Ralf Ralph Ramesh Ramona Ramón Randall Randy Rania
Raquel Rashid Rasmus Ravi Raymond Raúl Rebecca Reggie Regina Reginald Renan Renata Renate Renee René Reuben
Reza Rhoda Rhonda Rhys Ricardo Riccardo Richard Richie Rick Ricky Riitta Riley Rita Robbie Robert Roberta
Roberto Rocío Roderick Rodney Rodrigo Roel Roger Rohan Rohit Roland Rolf Romain Ron Ronald Ronnie Rory Rosa
Rosalie Rosalind Roscoe Rosemary Rosie Ross Rowan Rowena Roxanne Roy Ruben Rubén Rudolf Rudy Rufus Rui
Rupert Ruslan Russell Ruth Ryan Ryota Ryszard Réka Rémi Sabine Sabrina Sachiko Sachin Sadie Saeed Sakura
Salim Sally Salma Salvatore Sam Samantha Sami Samir Samira Samuel Sandeep Sander Sandra Sandrine Sanjay
Sanna Sanne Saoirse Sara Sarah Sasha Saskia Satoshi Saul Scarlett Scott Seamus Sean Sebastian Selena Selin
Selma Serena Serge Sergei Sergey Sergio Seth Shane Shannon Sharon Shaun Shauna Shawn Sheila Shelby Sheldon
Shelley Sherry Sheryl Shira Shirley Shota Shreya Siddharth Sidney Sienna Signe Sigrid Sigurður Silas Silke
Silvia Silvio Simon Simona Simone Siobhan Sipho Sneha Sofie Sofía Solomon Solveig Sonia Sonja Sonya Sophia
Sophie Spencer Stacey Stacy Stan Stanislav Stanisław Stanley Stavros Stefan Stefania Stefanie Stefano
Steffen Stella Stephan Stephanie Stephen Steve Steven Stewart Stig Stijn Stine Stjepan Stuart Stéphane Sunil
Sunita Suresh Susan Susana Susanna Susannah Susanne Susie Suzanne Sven Svend Svetlana Sybil Sylvia Sylvie
Szymon Sándor Sébastien Sérgio Søren Tabitha Tadeusz Takashi Takeshi Takumi Tamara Tammy Tamsin Tamás
Tanisha Tanja Tanya Tapio Tara Taras Tariq Taro Tatiana Tatyana Taylor Ted Tendai Teresa Tereza Terje
Terrence Terri Terry Tess Tessa Thabo Thaddeus Thandiwe Thanh Thea Thelma Theo Theodora Theodore Theresa
Thiago Thierry Thijs Thomas Thorsten Thuy Thérèse Tiago Tibor Tiffany Tiina Tilly Tim Timo Timothy Timur
Tina Tobias Toby Todd Tom Tomasz Tomislav Tommaso Tommy Tomoko Tomás Tomáš Toni Tony Tonya Torsten Toshio
Tove Tracey Tracie Tracy Trang Travis Trent Trevor Trina Tristan Trond Troy Trudy Tuan Tuomas Tuula Tyler
Tyrone Tyson Ulf Ulla Ulrich Ulrike Umberto Ursula Urszula Ute Uwe Vadim Val Valentin Valentina Valeria
Valerie Valérie Vanessa Varun Vasile Vasily Vaughn Velma Vera Verity Vernon Veronica Veronika Vesna Vicente
Vicki Vickie Vicky Victor Vijay Vikram Viktor Ville Vince Vincent Vincenzo Vinod Vinícius Viola Virgil
Vitaly Vitor Vittorio Vitória Vivek Vivian Vivienne Vladimir Vladimír Vladislav Volker Václav Véronique Věra
Walid Wallace Walter Wanda Warren Wayne Wei Wendell Wendy Werner Wesley Whitney Wilbur Wilfred Wilhelm
Willard Willem William Willie Wilma Wim Winifred Winston Wojciech Wolfgang Wouter Wyatt Xavier Xiaoming
Ximena Xin Yael Yann Yannis Yasmin Yasmine Ying Yoko Yolanda Yong Yosef Yoshiko Youssef Yuka Yuki Yuko Yulia
Yumi Yuri Yury Yusuf Yuta Yves Yvette Yvonne Zach Zachariah Zachary Zahra Zainab Zanele Zara Zbigniew Zdeněk
Zelda Zeynep Zlatko Zoe Zofia Zoltán Zoran Zsolt Zsuzsanna Zsófia Zuzana Álvaro Ángel Élodie Émile Émilie
Étienne Ólafur Łukasz
""")

# These are words, months or places too, so they count only before a surname.
ALSO_WORDS = word_set("""
Ada Amber Angel April Art August Austin Autumn Basil Bill Brook Buck Carter Chase Chelsea Chuck Clay Cliff
Cole Crystal Dawn Dean Destiny Dick Don Drew Earl Eve Faith Florence Gene Georgia Ginger Grace Grant Guy
Harper Hope Hunter Iris Ivy Jackson Jade Jan Jordan Joy June Kai Lance Lee Madison Mark Max May Melody Miles
Misty Olive Pascal Pat Pearl Penny Poppy Ray Rex Rich Rob Robin Rose Ruby Sandy Sofia Sue Summer Sydney
Victoria Violet Virginia Wade Will Willow
""")
